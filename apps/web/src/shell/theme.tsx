import { IconButton } from '../ui/icon.js';
import { persistentStore, useStore } from '../ui/store.js';

const NEXT = { system: 'light', light: 'dark', dark: 'system' } as const;
const chosen = persistentStore('belay.theme');

const themeOf = (value: string | null): keyof typeof NEXT => (value === 'light' || value === 'dark' ? value : 'system');

export function applyTheme(): void {
  const apply = () => void (document.documentElement.dataset.theme = themeOf(chosen.get()));
  chosen.subscribe(apply);
  apply();
}

export function ThemeSwitch() {
  const theme = themeOf(useStore(chosen));
  const label = `Theme: ${theme}. Change to ${NEXT[theme]}`;
  return <IconButton icon={theme} label={label} onClick={() => chosen.set(NEXT[theme])} />;
}
