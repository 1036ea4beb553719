import { until, useInstallation } from '../support/belay.js';
import { addToken, DESKTOP, DEVICES, endRuns, launch, PHONE, useVisitors, written } from './visitor.js';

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
  expect(await written(user, 'size')).toBe('40 120\n');

  await ann.press('Fit to my window');
  await until('a new size', () => user.file('size') !== '40 120\n');
  const [rows, cols] = user.file('size').split(' ').map(Number);
  expect(cols).toBeLessThan(120);
  await until('the screen to follow', async () => (await ann.page.locator('.xterm-rows > div').count()) === rows);
});

it('lets a finger scroll a terminal that is wider than the phone', async () => {
  const ann = await visit(PHONE, `/runs/${await launch(user, 'seq -s " " 40; exec cat')}/agents/bash`);
  await ann.screenShows('40');
  const { y } = await ann.page.locator('.emulator').boundingBox();
  const finger = await ann.page.context().newCDPSession(ann.page);
  const touch = (type, x) =>
    finger.send('Input.dispatchTouchEvent', { type, touchPoints: x ? [{ x, y: y + 100 }] : [] });
  await touch('touchStart', 300);
  for (const x of [250, 200, 150, 100]) await touch('touchMove', x);
  await touch('touchEnd');
  const scrolled = () => ann.page.locator('.emulator > div').evaluate((host) => host.scrollLeft);
  expect(await until('the screen to move', scrolled)).toBeGreaterThan(0);
});

it('passes the hand between two browsers by request, decline and grant', async () => {
  const path = `/runs/${await launch(user, 'exec cat > shared')}/agents/bash`;
  const ann = await visit(DESKTOP, path, await addToken(user, 'ann', 'operator'));
  const bo = await visit(PHONE, path, await addToken(user, 'bo', 'operator'));
  await ann.sees('Watching: ann, bo');
  await ann.press('Take the hand');
  await bo.sees('ann has the hand.');
  await bo.press('Enter');
  await bo.sees('Keys were not sent');

  await bo.press('Ask for the hand');
  await bo.sees('You have asked for it.');
  await ann.press('Decline');
  await bo.press('Ask for the hand');
  await ann.sees('bo asks for the hand.');
  await ann.press('Grant');
  await ann.sees('bo has the hand.');
  await bo.sees('You have the hand.');
  await bo.page.getByLabel('Line', { exact: true }).fill('from bo');
  await bo.press('Send line');
  expect(await written(user, 'shared')).toBe('from bo\n');
  await bo.press('Release');
  await ann.sees('Type at any time');
});

it('starts a configured agent, restarts it and stops it', async () => {
  const ann = await visit(PHONE, '/agents');
  await ann.press('Start a helper/1');
  await ann.screenShows('ready');
  expect(ann.page.url()).toMatch(/agents\/a%20helper%2F1$/);
  await holds('starts', 'started\n'.repeat(2));
  await ann.confirm('Restart');
  await holds('starts', 'started\n'.repeat(3));
  await ann.confirm('Stop');
  await ann.sees('The agent was stopped.');
});
