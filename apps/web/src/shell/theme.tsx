import { keptStore, useStore } from '../ui/store.js';

const NEXT = { system: 'light', light: 'dark', dark: 'system' } as const;
const chosen = keptStore('belay.theme');

const themeOf = (value: string | null): keyof typeof NEXT => (value === 'light' || value === 'dark' ? value : 'system');

export function applyTheme(): void {
  const apply = () => void (document.documentElement.dataset.theme = themeOf(chosen.get()));
  chosen.subscribe(apply);
  apply();
}

export function useTheme() {
  const theme = themeOf(useStore(chosen));
  return { theme, next: NEXT[theme], change: () => chosen.set(NEXT[theme]) };
}
