/** A note's key with its new value, or with none to remove it and all below it. */
export type NoteChange = readonly [key: string, value?: unknown];

/** Keeps one run's notes and open files in memory that outlives this process. Nothing here throws. */
export interface NoteStore {
  readonly id: string;
  /** All that earlier processes wrote, in order. */
  read(): NoteChange[];
  /** Keeps all of the changes or none. The store may keep `all` instead, and forget what it had. */
  write(changes: readonly NoteChange[], all: () => NoteChange[]): void;
  /** The caller's own descriptors stay open, and are the caller's to close. */
  hold(key: string, fds: readonly number[]): void;
  /** The descriptors that an earlier process left under this key. They are given out once. */
  take(key: string): number[] | undefined;
  release(key: string): void;
  /** Forgets everything. */
  close(): void;
}

/**
 * What the next runner must know to go on with a run: a tree of JSON values, and of open files. All that is set
 * between two flushes is kept together or not at all, and a flush follows as soon as the running code ends.
 */
export class Notes {
  private readonly entries = new Map<string, unknown>();
  private held: Set<string> | undefined;

  private constructor(
    private book: Book | undefined,
    private readonly key = '',
    private readonly detach?: () => void,
  ) {}

  /** For a runner that nobody can take over from. It keeps nothing. */
  static readonly NONE = new Notes(undefined);

  static in(store: NoteStore): Notes {
    const root: Notes = new Notes(new Book(store, () => root.all()));
    for (const [key, value] of store.read()) {
      const names = key.split('/').slice(1).map(decodeURIComponent);
      const name = names.pop() ?? '';
      const { entries } = names.reduce((notes, each) => notes.at(each), root);
      if (value === undefined) entries.delete(name);
      else entries.set(name, value);
    }
    return root;
  }

  /** False also once they are cleared. */
  get areKept(): boolean {
    return this.book !== undefined;
  }

  /** In the order in which they were first set. */
  get names(): string[] {
    return [...this.entries.keys()];
  }

  /** For notes that all hold values of one kind. */
  values<Value>(): ReadonlyMap<string, Value> {
    return this.entries as Map<string, Value>;
  }

  at(name: string): Notes {
    const known = this.entries.get(name);
    if (known instanceof Notes || !this.book) return known instanceof Notes ? known : Notes.NONE;
    const notes = new Notes(this.book, this.keyOf(name), () => this.entries.delete(name));
    this.entries.set(name, notes);
    return notes;
  }

  /** The value may be an earlier release's. */
  // eslint-disable-next-line @typescript-eslint/no-unnecessary-type-parameters
  get<Value>(name: string): Value | undefined {
    return this.entries.get(name) as Value | undefined;
  }

  /** Undefined removes it. The value must not be changed afterwards. */
  set(name: string, value: unknown): void {
    if (!this.book || value === this.entries.get(name)) return;
    if (value === undefined) this.entries.delete(name);
    else this.entries.set(name, value);
    this.book.change(this.keyOf(name), value);
  }

  /** The value that an earlier runner made, or else a new one. */
  once<Value>(name: string, make: () => Value): Value {
    const value = this.get<Value>(name) ?? make();
    this.set(name, value);
    return value;
  }

  /** Call before anything is done that the next runner must not do again. */
  flush(): void {
    this.book?.flush();
  }

  /** Keeps these files open until `release` or `clear`, even if this process dies. */
  hold(name: string, fds: readonly number[]): void {
    if (!this.book) return;
    (this.held ??= new Set()).add(name);
    this.book.store.hold(this.keyOf(name), fds);
  }

  /** What an earlier runner had held under this name. It stays held, and the caller must close its own copies. */
  take(name: string): number[] | undefined {
    const fds = this.book?.store.take(this.keyOf(name));
    if (fds) (this.held ??= new Set()).add(name);
    return fds;
  }

  release(name: string): void {
    this.flush();
    if (this.held?.delete(name)) this.book?.store.release(this.keyOf(name));
  }

  /** The name by which the store's owner knows what is held here. */
  fullName(name: string): string {
    return `${this.book?.store.id ?? ''}${this.keyOf(name)}`;
  }

  /** Removes these notes for good, and releases their files. What is set here later is not kept. */
  clear(): void {
    const { book, detach } = this;
    if (!book) return;
    detach?.();
    const wasEmpty = this.entries.size === 0;
    const held = this.end();
    if (!detach) book.store.close();
    else if (!wasEmpty) book.change(this.key, undefined);
    if (held.length > 0) book.flush();
    for (const key of held) book.store.release(key);
  }

  private end(): string[] {
    const below = [...this.entries.values()].flatMap((entry) => (entry instanceof Notes ? entry.end() : []));
    this.book = undefined;
    this.entries.clear();
    return [...below, ...Array.from(this.held ?? [], (name) => this.keyOf(name))];
  }

  private all(): NoteChange[] {
    return [...this.entries].flatMap(([name, entry]): NoteChange[] =>
      entry instanceof Notes ? entry.all() : [[this.keyOf(name), entry]],
    );
  }

  private keyOf(name: string): string {
    return `${this.key}/${encodeURIComponent(name)}`;
  }
}

/** The changes that wait for a flush. */
class Book {
  private changes: NoteChange[] = [];

  constructor(
    readonly store: NoteStore,
    private readonly all: () => NoteChange[],
  ) {}

  change(key: string, value: unknown): void {
    if (this.changes.push(value === undefined ? [key] : [key, value]) === 1) void Promise.resolve().then(this.flush);
  }

  readonly flush = (): void => {
    const { changes } = this;
    if (changes.length === 0) return;
    this.changes = [];
    this.store.write(changes, this.all);
  };
}
