const ALTERNATE_SCREENS = [47, 1047, 1049];
const BRACKETED_PASTE = 2004;
const MOUSE = [9, 1000, 1001, 1002, 1003, 1005, 1006, 1015, 1016];
const ON_AT_FIRST = [7, 25];
/** The cursor keys, reversed colours, the keypad, focus, pastes, held frames, and reports of colours, size and keys. */
const OFF_AT_FIRST = [1, 5, 66, 1004, BRACKETED_PASTE, 2026, 2031, 2048, 5522, 9001, ...MOUSE];
/** More than kitty itself keeps. */
const KEYBOARD_STACK_MAX = 16;

const PRIVATE_MODES = /^\[\?([\d;]*)([hl])$/;
const KEYBOARD = /^\[([<=>])(\d*)(?:;(\d*))?u$/;
/** A change of the margins moves the cursor. */
const inPlace = (sequence: string) => `\x1b7${sequence}\x1b8`;

/** What a terminal says with no query, and the mode that has it do so: its focus, colour scheme and size. */
const ANNOUNCEMENTS = [
  { report: /^\[[IO]$/, mode: 1004 },
  { report: /^\[\?997;\dn$/, mode: 2031 },
  { report: /^\[48;[\d;]+t$/, mode: 2048 },
];
const KEY_EVENT = /^\[[\d:;]+[A-HPQSu~]$/;

/** Other settings: a sequence that changes one, and one that gives it its default. Each starts after the escape. */
const SETTINGS: readonly { changes: RegExp; resets: RegExp; reset: string; movesCursor?: true }[] = [
  { changes: /^\[>4;[1-9]m$/, resets: /^\[>(?:4(?:;0?)?)?[mn]$/, reset: '\x1b[>4m' },
  { changes: /^=$/, resets: /^>$/, reset: '\x1b>' },
  { changes: /^\[[1-9] q$/, resets: /^\[0? q$/, reset: '\x1b[0 q' },
  { changes: /^\[4h$/, resets: /^\[4l$/, reset: '\x1b[4l' },
  { changes: /^\(0$/, resets: /^\(B$/, reset: '\x1b(B' },
  { changes: /^\[\d+;?\d*r$/, resets: /^\[;?r$/, reset: '\x1b[r', movesCursor: true },
  ...[4, 10, 11, 12].map((colour) => ({
    changes: new RegExp(String.raw`^\]${colour};[^?]*$`),
    resets: new RegExp(String.raw`^\]${100 + colour};?[\x07\x1b]`),
    reset: `\x1b]${100 + colour}\x07`,
  })),
];

/** What a program has changed in a terminal besides its text, so that it can be undone, and done again. */
export class TerminalModes {
  /** Counts the times that the program left the alternate screen or stopped taking pastes, as it does when it leaves. */
  handBacks = 0;
  private alternate: number | undefined;
  private readonly switched = new Set<number>();
  private readonly settings = new Map<(typeof SETTINGS)[number], string>();
  /** The flags of kitty's keyboard protocol. Each screen has a stack, whose first entry was never pushed. */
  private keyboards = { main: [0], alternate: [0] };

  get isAlternate(): boolean {
    return this.alternate !== undefined;
  }

  /** Whether the program has asked to be told such a thing whenever it happens. */
  announces(report: string): boolean {
    const body = report.slice(1);
    if (KEY_EVENT.test(body)) return Boolean(this.keyboards[this.isAlternate ? 'alternate' : 'main'].at(-1));
    return ANNOUNCEMENTS.some(({ report: pattern, mode }) => this.switched.has(mode) && pattern.test(body));
  }

  /** Takes one whole escape sequence. */
  take(sequence: string): void {
    const body = sequence.slice(1);
    const [, modes, action] = PRIVATE_MODES.exec(body) ?? [];
    if (modes !== undefined) return modes.split(';').forEach((mode) => this.switchMode(Number(mode), action === 'h'));
    const [, operation, flags, how] = KEYBOARD.exec(body) ?? [];
    if (operation) return this.changeKeyboard(operation, Number(flags), how);
    if (body === 'c') return this.forget();
    for (const setting of SETTINGS) {
      if (setting.changes.test(body)) this.settings.set(setting, sequence);
      else if (this.settings.size > 0 && setting.resets.test(body)) this.settings.delete(setting);
    }
  }

  /** Brings a terminal from its defaults to these modes. A `drawing` switches screens by itself. */
  setting(drawing = this.alternate ? `\x1b[?${this.alternate}h` : ''): string {
    const keyboard = ([first, ...pushed]: number[]) => [
      first ? `\x1b[=${first}u` : '',
      pushed.map((f) => `\x1b[>${f}u`),
    ];
    return [
      keyboard(this.keyboards.main),
      drawing,
      this.alternate ? keyboard(this.keyboards.alternate) : '',
      [...this.switched].map((mode) => `\x1b[?${mode}${ON_AT_FIRST.includes(mode) ? 'l' : 'h'}`),
      [...this.settings].map(([{ movesCursor }, sequence]) => (movesCursor ? inPlace(sequence) : sequence)),
    ]
      .flat(2)
      .join('');
  }

  /** Brings a terminal in these modes back to its defaults. */
  resetting(): string {
    const keyboard = ([first, ...pushed]: number[]) => [
      pushed.length > 0 ? `\x1b[<${pushed.length}u` : '',
      first ? '\x1b[=0u' : '',
    ];
    return [
      [...this.settings.keys()].map(({ reset, movesCursor }) => (movesCursor ? inPlace(reset) : reset)),
      [...this.switched].map((mode) => `\x1b[?${mode}${ON_AT_FIRST.includes(mode) ? 'h' : 'l'}`),
      this.alternate ? [...keyboard(this.keyboards.alternate), `\x1b[?${this.alternate}l`] : '',
      keyboard(this.keyboards.main),
      '\x1b[0m',
    ]
      .flat()
      .join('');
  }

  private switchMode(mode: number, isOn: boolean): void {
    const isScreen = ALTERNATE_SCREENS.includes(mode);
    if (!isOn && (isScreen ? this.isAlternate : mode === BRACKETED_PASTE && this.switched.has(mode))) this.handBacks++;
    if (isScreen) this.alternate = isOn ? mode : undefined;
    else if (isOn ? OFF_AT_FIRST.includes(mode) : ON_AT_FIRST.includes(mode)) this.switched.add(mode);
    else this.switched.delete(mode);
  }

  private changeKeyboard(operation: string, number: number, how: string | undefined): void {
    const stack = this.keyboards[this.isAlternate ? 'alternate' : 'main'];
    if (operation === '=') {
      const flags = stack.pop() ?? 0;
      stack.push(how === '2' ? flags | number : how === '3' ? flags & ~number : number);
    } else if (operation === '<') stack.length = Math.max(1, stack.length - (number || 1));
    else if (stack.push(number) > KEYBOARD_STACK_MAX) stack.splice(1, 1);
  }

  private forget(): void {
    this.alternate = undefined;
    this.switched.clear();
    this.settings.clear();
    this.keyboards = { main: [0], alternate: [0] };
  }
}
