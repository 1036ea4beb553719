import type { Terminal } from '@xterm/xterm';

/** Where `host` is lower than the terminal, scrolls it to the last line with any text, since the rows below are empty. */
export function showLastLine({ buffer, rows }: Terminal, host: HTMLElement): void {
  const { active } = buffer;
  let used = rows;
  while (
    used > 0 &&
    !active
      .getLine(active.baseY + used - 1)
      ?.translateToString(true)
      .trim()
  )
    used--;
  host.toggleAttribute('data-empty', used === 0);
  host.scrollTop = (host.scrollHeight * (used + 1)) / rows - host.clientHeight;
}

/** xterm scrolls back by wheel only. The browser scrolls `host` as far as that goes, and this does the rest for a finger. */
export function scrollBackByTouch(terminal: Terminal, host: HTMLElement): void {
  let from = { x: 0, y: 0 };
  let isScrollingBack: boolean | undefined;
  const start = ({ touches: [touch] }: TouchEvent) => {
    from = { x: touch?.clientX ?? 0, y: touch?.clientY ?? 0 };
    isScrollingBack = undefined;
  };
  const move = (event: TouchEvent) => {
    const [touch, secondFinger] = event.touches;
    if (!touch || secondFinger) return;
    const [across, down] = [touch.clientX - from.x, touch.clientY - from.y];
    const { viewportY, baseY } = terminal.buffer.active;
    isScrollingBack ??=
      Math.abs(down) > Math.abs(across) && (down > 0 ? viewportY > 0 && host.scrollTop < 1 : viewportY < baseY);
    if (!isScrollingBack) return;
    if (event.cancelable) event.preventDefault();
    const rowPx = host.scrollHeight / terminal.rows;
    const lines = Math.trunc(down / rowPx);
    terminal.scrollLines(-lines);
    from.y += lines * rowPx;
  };
  terminal.element?.addEventListener('touchstart', start, { passive: true });
  terminal.element?.addEventListener('touchmove', move, { passive: false });
}
