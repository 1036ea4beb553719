import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { until } from '../support/belay.js';
import { launchBrowser } from '../support/browser.js';

const AXE = readFileSync(createRequire(import.meta.url).resolve('axe-core/axe.min.js'), 'utf8');

export const DESKTOP = { device: 'desktop', viewport: { width: 1280, height: 900 } };
export const PHONE = { device: 'phone', viewport: { width: 390, height: 844 }, isMobile: true, hasTouch: true };
/** For `describe.each`. */
export const DEVICES = [DESKTOP, PHONE];

/** A program that asks, and leaves its answer in a file. */
export const asking = (question, file) => `printf '%s [y/N] ' '${question}'; read answer; echo "$answer" > ${file}`;

/** One person's browser, which records anything that a page should never do. */
class Visitor {
  trouble = [];
  /** The path of each request that could change something. */
  posts = [];

  constructor(page, origin) {
    this.page = page;
    this.origin = origin;
    page.setDefaultTimeout(45_000);
    const checkOrigin = (url) => {
      if (!url.replace(/^ws/, 'http').startsWith(`${origin}/`)) this.trouble.push(`a request to ${url}`);
    };
    page.on('request', (request) => {
      checkOrigin(request.url());
      if (request.method() === 'POST') this.posts.push(new URL(request.url()).pathname);
    });
    page.on('websocket', (socket) => checkOrigin(socket.url()));
    page.on('pageerror', (error) => this.trouble.push(error.message));
    page.on('dialog', (dialog) => this.trouble.push(`a dialog: ${dialog.message()}`));
    page.on('console', (line) => /Content.Security.Policy/i.test(line.text()) && this.trouble.push(line.text()));
  }

  go(path) {
    return this.page.goto(`${this.origin}/#${path}`);
  }

  /** Takes the steps at each size in this one page, which is cheaper than a page for each. Ends at the phone's. */
  async atEachSize(steps) {
    for (const device of DEVICES) {
      await this.page.setViewportSize(device.viewport);
      await steps(device);
    }
  }

  /** Fails unless the page as it stands is free of barriers at each size. */
  checkEachSize() {
    return this.atEachSize(async ({ device }) => expect([device, await this.barriers()]).toEqual([device, []]));
  }

  async signIn(token) {
    await this.page.getByLabel('Token').fill(token);
    await this.press('Sign in');
  }

  button(name, within = this.page) {
    return within.getByRole('button', { name, exact: true });
  }

  press(name, within) {
    return this.button(name, within).click();
  }

  async confirm(name, verb = name) {
    await this.press(name);
    await this.press(verb, this.page.getByRole('dialog'));
  }

  card(text) {
    return this.page.getByRole('article').filter({ has: this.page.locator('.subject', { hasText: text }) });
  }

  sees(text) {
    return this.page.getByText(text).filter({ visible: true }).first().waitFor();
  }

  /** Waits for the emulated screen, which is painted only while it is in view. */
  async screenShows(matches) {
    await this.page.locator('.emulator').scrollIntoViewIfNeeded();
    const text = async () => (await this.page.locator('.xterm-rows').innerText()).replaceAll(/\s+/g, ' ').trim();
    await until(`a screen with ${matches}`, async () => (await text()).match(matches));
    return text();
  }

  /** What axe finds in either theme, and whether the page is wider than its window. */
  async barriers() {
    if (await this.page.evaluate('!window.axe')) await this.page.evaluate(AXE);
    const found = [];
    // A theme changes only colours.
    for (const [colorScheme, rules] of [
      ['light', {}],
      ['dark', { runOnly: ['color-contrast', 'link-in-text-block'] }],
    ]) {
      await this.page.emulateMedia({ colorScheme });
      const violations = await this.page.evaluate(async (options) => (await globalThis.axe.run(options)).violations, {
        resultTypes: ['violations'],
        preload: false,
        ...rules,
      });
      for (const { id, nodes } of violations) found.push(...nodes.map(({ html }) => `${colorScheme} ${id}: ${html}`));
    }
    const width = await this.page.evaluate('document.documentElement.scrollWidth');
    return width > this.page.viewportSize().width ? [...found, `the page is ${width} wide`] : found;
  }
}

/** Gives a way to open the app, signed in as the owner unless told otherwise. A test fails if a page misbehaved. */
export function useVisitors(user) {
  let browser;
  const visitors = [];
  beforeAll(async () => (browser = await launchBrowser()));
  afterAll(() => browser.close());
  afterEach(async () => {
    const leaving = visitors.splice(0);
    const trouble = leaving.flatMap((visitor) => visitor.trouble);
    await Promise.all(leaving.map(({ page }) => page.context().close()));
    expect(trouble).toEqual([]);
  });

  return async ({ viewport, isMobile, hasTouch }, path = '/', token = user.server.token) => {
    const context = await browser.newContext({ viewport, isMobile, hasTouch });
    const visitor = new Visitor(await context.newPage(), new URL(user.server.url).origin);
    visitors.push(visitor);
    await visitor.go(path);
    if (token !== null) await visitor.signIn(token);
    return visitor;
  };
}

export { addToken } from '../support/gateway.js';

/** Starts a script as an agent called `name`, more quickly than the command line does. */
export async function launch(user, script, name = 'bash') {
  const { cwd, env } = user;
  return (await user.api('/api/runs', { cwd, env, command: { argv: ['bash', '-c', script], name } })).runId;
}

export async function endRuns(user) {
  const runIds = new Set((await user.api('/api/agents')).map(({ runId }) => runId));
  await Promise.all([...runIds].map((runId) => user.api(`/api/runs/${runId}/end`, {})));
}

export const written = (user, file) => until(`the file ${file}`, () => user.file(file));
