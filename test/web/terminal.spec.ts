import { until, useInstallation } from '../support/belay.js';
import { swipe } from '../support/browser.js';
import { addToken, asking, DESKTOP, DEVICES, endRuns, launch, PHONE, useVisitors, written } from './visitor.js';

const MARKUP = '<img src=x onerror=alert(1)>';
const user = useInstallation({ shared: true });
const visit = useVisitors(user);
beforeAll(async () => {
  const agents = [{ id: 'a helper/1', shell: 'echo started >> starts; echo ready; exec cat' }];
  const { runId } = await user.up(user.config({ agents }));
  await written(user, 'starts');
  await user.api(`/api/runs/${runId}/end`, {});
});
afterEach(() => endRuns(user));

const holds = (file, text) => until(`${file} to hold ${JSON.stringify(text)}`, () => user.file(file) === text);

describe.each(DEVICES)('on a $device', (device) => {
  it('types into a terminal, searches it, and shows its markup as text', async () => {
    const file = `typed-${device.device}`;
    const runId = await launch(user, `stty raw -echo; echo '${MARKUP} needle needle'; exec cat > ${file}`);
    const ann = await visit(device, `/runs/${runId}/agents/bash`);
    expect(await ann.screenShows('needle')).toBe(`${MARKUP} needle needle`);
    await ann.sees('Type at any time');

    await ann.page.locator('.emulator').click();
    await ann.page.keyboard.type('héllo?');
    for (const key of ['Esc', 'Tab', 'Up', 'Ctrl-C', 'Enter']) await ann.press(key);
    await holds(file, 'héllo?\x1b\t\x1b[A\x03\r');
    await user.agent(runId, ({ hand }) => hand === null);
    await ann.page.getByLabel('Line', { exact: true }).fill('a line');
    await ann.press('Send line');
    await holds(file, 'héllo?\x1b\t\x1b[A\x03\ra line\r');

    await ann.page.getByRole('searchbox').fill('needle');
    await ann.sees('1 of 2');
    expect(await ann.barriers()).toEqual([]);
  });

  it("keeps a prompt's card in sight, where it takes keys, and finds a match that is out of sight", async () => {
    const file = `pinned-${device.device}`;
    const script = `yes ${'z'.repeat(20)} | head -51; printf '%110sfar\\n'; ${asking('Go on?', file)}; exec cat`;
    const ann = await visit(device, `/runs/${await launch(user, script)}/agents/bash`);
    await ann.screenShows('Go on');
    await ann.page.getByRole('searchbox').fill('far');
    const [match, { width }] = [
      await ann.page.locator('.xterm-find-result-decoration').first().boundingBox(),
      device.viewport,
    ];
    expect(match.x + match.width).toBeLessThan(width);
    await ann.page.getByRole('searchbox').fill('z');
    await ann.sees(/^1 of 1000\+|^1000\+ found/);
    await ann.press('Previous match');
    await ann.sees('1000+ found');
    await ann.page.getByRole('searchbox').fill('');

    await ann.page.evaluate('document.activeElement.blur(), scrollTo(0, 9999)');
    const [header, card] = await Promise.all(['header', 'article'].map((part) => ann.page.locator(part).boundingBox()));
    expect(card.y).toBeGreaterThan(header.height);
    await ann.page.keyboard.press('j');
    await ann.page.locator('.deny kbd').waitFor();
    await ann.page.keyboard.press('d');
    expect(await written(user, file)).toBe('n\n');
  });

  it('shows terminals side by side, and gives keys and answers to the right one', async () => {
    const [left, right] = ['left', 'right'].map((side) => `${side}-${device.device}`);
    await launch(user, `echo from-left; exec cat > ${left}`, 'left');
    await launch(user, `${asking('Right?', right)}; exec cat`, 'right');
    const ann = await visit(device, '/agents');
    await ann.page.getByRole('link', { name: 'Side by side' }).click();
    const tile = (name) => ann.page.getByRole('region', { name });
    await tile('left').getByText('from-left').waitFor();
    await ann.card('Right?').waitFor();
    const [one, other] = await Promise.all(['left', 'right'].map((name) => tile(name).boundingBox()));
    expect(one.y === other.y).toBe(device === DESKTOP);
    expect(await ann.barriers()).toEqual([]);

    await tile('left').locator('.emulator').click();
    await ann.page.keyboard.type('y\n');
    await holds(left, 'y\n');
    await ann.press('Deny', tile('right'));
    await holds(right, 'n\n');
    await ann.press('Close the terminal of left');
    await ann.page.reload();
    await ann.page.getByLabel('Add a terminal').waitFor();
    expect(await ann.page.getByRole('region').count()).toBe(1);
    await ann.page.getByLabel('Add a terminal').selectOption({ index: 1 });
    await tile('left').waitFor();
  });
});

it("sends nothing for a watcher, and changes the agent's size only when the holder asks", async () => {
  const queries = String.raw`\033[c\033[6n\033[>q\033P$qm\033\\\033[?1004h\033[?1003h\033[?1006h`;
  const script = `stty -echo; until [ -e watched ]; do sleep 0.05; done; printf '${queries}asked'; while :; do stty size > now; mv now size; sleep 0.05; done`;
  const runId = await launch(user, script);
  const ann = await visit(DESKTOP, '/');
  const sent = [];
  await ann.sees('Nothing is waiting');
  ann.page.on('websocket', (socket) => socket.on('framesent', ({ payload }) => sent.push(JSON.parse(payload).type)));
  await ann.go(`/runs/${runId}/agents/bash`);
  await ann.sees('Type at any time');
  user.write('watched');
  await ann.screenShows('asked');
  await ann.page.locator('.emulator').click();
  await ann.page.setViewportSize({ width: 800, height: 600 });
  await ann.press('Take the hand');
  await ann.sees('You have the hand.');
  expect(sent).toEqual(['attach', 'hand']);
  expect(await ann.page.locator('.xterm textarea:focus').count()).toBe(1);
  expect(await written(user, 'size')).toBe('40 120\n');

  const fitsAndGivesBack = async () => {
    await ann.press('Fit to my window');
    await until('a new size', () => user.file('size') !== '40 120\n');
    const [rows, cols] = user.file('size').split(' ').map(Number);
    await until('the screen to follow', async () => (await ann.page.locator('.xterm-rows > div').count()) === rows);
    await ann.press('Release');
    await holds('size', '40 120\n');
    await ann.button('Take the hand').dblclick({ delay: 100 });
    await ann.page.locator('.xterm-rows > div').nth(39).waitFor();
    return cols;
  };
  const widths = [];
  await ann.atEachSize(async () => widths.push(await fitsAndGivesBack()));
  expect(widths[0]).toBeGreaterThan(120);
  expect(widths[1]).toBeLessThan(50);

  await ann.press('Fit to my window');
  await until('a new size', () => user.file('size') !== '40 120\n');
  await ann.go('/');
  await holds('size', '40 120\n');
});

it('lets a finger scroll a terminal that is wider than the phone', async () => {
  const ann = await visit(PHONE, `/runs/${await launch(user, 'seq -s " " 40; exec cat')}/agents/bash`);
  await ann.screenShows('40');
  const { y } = await ann.page.locator('.emulator').boundingBox();
  await swipe(ann.page, { x: 300, y: y + 100 }, { x: 100, y: y + 100 });
  const scrolled = () => ann.page.locator('.emulator > div').evaluate((host) => host.scrollLeft);
  expect(await until('the screen to move', scrolled)).toBeGreaterThan(0);
});

it('passes the hand between two browsers by request, decline and grant', async () => {
  const path = `/runs/${await launch(user, 'exec cat > shared')}/agents/bash`;
  const ann = await visit(DESKTOP, path, await addToken(user, 'ann', 'operator'));
  const bo = await visit(PHONE, path, await addToken(user, 'bo', 'operator'));
  const people = { ann, bo };
  await ann.sees('Watching: ann, bo');
  await ann.press('Take the hand');

  let typed = '';
  for (const [from, to] of [
    ['ann', 'bo'],
    ['bo', 'ann'],
  ]) {
    const [holder, asker] = [people[from], people[to]];
    await asker.sees(`${from} has the hand.`);
    await asker.press('Enter');
    await asker.sees('Keys were not sent');

    await asker.press('Ask for the hand');
    await asker.sees('You have asked for it.');
    await holder.press('Decline');
    await asker.sees(`${from} declined to pass you the hand.`);
    await asker.press('Ask for the hand');
    await holder.sees(`${to} asks for the hand.`);
    expect(await holder.barriers()).toEqual([]);
    await holder.press('Grant');
    await holder.sees(`${to} has the hand.`);
    await asker.sees('You have the hand.');
    await asker.page.getByLabel('Line', { exact: true }).fill(`from ${to}`);
    await asker.press('Send line');
    await holds('shared', (typed += `from ${to}\n`));
  }
  await ann.press('Release');
  await bo.sees('Type at any time');
});

it('starts a configured agent, restarts it and stops it, at both sizes', async () => {
  const ann = await visit(PHONE);
  let starts = 1;
  await ann.atEachSize(async () => {
    await ann.go('/agents');
    await ann.press('Start a helper/1');
    await ann.screenShows('ready');
    expect(ann.page.url()).toMatch(/agents\/a%20helper%2F1$/);
    await holds('starts', 'started\n'.repeat(++starts));
    await ann.go('/agents');
    await ann.button('Start another').waitFor();
    await ann.page.getByRole('link', { name: 'Already running' }).click();
    await ann.page.locator('.emulator').waitFor();
    await ann.confirm('Restart');
    await holds('starts', 'started\n'.repeat(++starts));
    await ann.confirm('Stop');
    await ann.sees('The agent was stopped.');
  });
});

it('takes a long paste whole, and raises no prompt for its echo', async () => {
  const text = Array.from({ length: 600 }, (_, line) => `${line}:\tIs this the line you meant? [y/N] Name:\n`).join('');
  const runId = await launch(user, 'echo ready; exec cat > big.txt');
  const ann = await visit(DESKTOP, `/runs/${runId}/agents/bash`);
  await ann.screenShows('ready');
  await ann.sees('Type at any time');
  await ann.page.locator('.xterm-helper-textarea').evaluate((field, pasted) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData('text/plain', pasted);
    field.dispatchEvent(new ClipboardEvent('paste', { clipboardData }));
  }, text);
  await holds('big.txt', text);
  await user.agent(runId, ({ hand }) => hand === null);
  const prompts = await user.events(runId, 'PromptDetected');
  expect(prompts.filter(({ data }) => !data.silent)).toEqual([]);
});

it("forgets the last process's mouse mode at a restart", async () => {
  const script = `[ -e restarted ] && echo second || printf '\\033[?1049h\\033[?1002;1006hfirst'; touch restarted; exec cat`;
  const runId = await launch(user, script);
  const ann = await visit(DESKTOP, `/runs/${runId}/agents/bash`);
  await ann.page.locator('.xterm.enable-mouse-events').waitFor();
  await user.api(`/api/runs/${runId}/agents/bash/restart`, {});
  await ann.screenShows('second');
  expect(await ann.page.locator('.xterm.enable-mouse-events').count()).toBe(0);
});
