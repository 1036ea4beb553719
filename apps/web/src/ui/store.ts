import { useSyncExternalStore } from 'react';

/** A value that lives outside React, and that components can subscribe to. */
export class Store<Value> {
  private readonly listeners = new Set<() => void>();

  constructor(private value: Value) {}

  readonly get = (): Value => this.value;

  readonly subscribe = (listener: () => void): (() => void) => {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  };

  set(value: Value): void {
    this.value = value;
    for (const listener of this.listeners) listener();
  }
}

export function useStore<Value>(store: Store<Value>): Value {
  return useSyncExternalStore(store.subscribe, store.get);
}

/** Saved in `localStorage` and shared by all tabs. If the browser refuses storage, it lasts until the page closes. */
export function persistentStore(key: string): Store<string | null> {
  const store = new Store(withStorage((storage) => storage.getItem(key)));
  store.subscribe(() => {
    const value = store.get();
    withStorage((storage) => (value === null ? storage.removeItem(key) : storage.setItem(key, value)));
  });
  addEventListener('storage', () => store.set(withStorage((storage) => storage.getItem(key))));
  return store;
}

function withStorage<Result>(action: (storage: Storage) => Result): Result | null {
  try {
    return action(localStorage);
  } catch {
    return null;
  }
}
