import { useSyncExternalStore } from 'react';

/** A value that lives outside React, and that components can follow. */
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

/** Kept in the browser, and shared by its tabs. Where storage is refused, it lasts as long as the page. */
export function keptStore(key: string): Store<string | null> {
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
