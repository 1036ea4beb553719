// Asks with a real prompt library, and appends each value that it gets to the file `got`.
// Usage: node widgets.js LIBRARY WIDGET...
import { appendFileSync } from 'node:fs';

const message = 'Pick a flavour';
const FEW = ['Plain', 'Spicy hot', 'Sweet'];
const MANY = Array.from({ length: 14 }, (_, at) => `item ${at}`);
const LONG = `Very ${'long '.repeat(25)}label`;
const values = (labels) => labels.map((value) => ({ value }));

const LIBRARIES = {
  async prompts() {
    const { default: prompts } = await import('prompts');
    const ask = (type, rest) => async () => (await prompts({ type, name: 'value', message, ...rest })).value;
    const choices = (labels) => labels.map((title) => ({ title, value: title }));
    return {
      select: ask('select', { choices: choices(FEW) }),
      described: ask('select', {
        choices: [
          { title: 'Plain', description: 'no taste' },
          { title: 'Gone', disabled: true },
          { title: 'Sweet', value: 'Sweet', description: 'sugar' },
        ],
      }),
      scrolling: ask('select', { choices: choices(MANY) }),
      wrapped: ask('select', { choices: choices(['Plain', LONG, 'Sweet']) }),
      search: ask('autocomplete', { choices: choices(FEW) }),
      checkbox: ask('multiselect', { choices: choices(FEW).map((choice, at) => ({ ...choice, selected: at === 0 })) }),
      toggle: ask('toggle', { active: 'Yes', inactive: 'No', initial: true }),
      confirm: ask('confirm', { initial: true }),
      text: ask('text', { initial: 'vanilla' }),
      number: ask('number'),
      password: ask('password', { message: 'Password' }),
      invisible: ask('invisible', { message: 'Password' }),
      unknown: ask('date'),
    };
  },
  async enquirer() {
    const { default: enquirer } = await import('enquirer');
    const ask = (type, rest) => async () => (await enquirer.prompt({ type, name: 'value', message, ...rest })).value;
    return {
      select: ask('select', { choices: [...FEW] }),
      described: ask('select', {
        choices: [
          { name: 'Plain', hint: 'no taste' },
          { name: 'Gone', disabled: true },
          { name: 'Sweet', hint: 'sugar' },
        ],
      }),
      wrapped: ask('select', { choices: ['Plain', LONG, 'Sweet'] }),
      search: ask('autocomplete', { choices: [...FEW] }),
      checkbox: ask('multiselect', { choices: [...FEW], initial: [0] }),
      toggle: ask('toggle', { enabled: 'Yes', disabled: 'No', initial: true }),
      confirm: ask('confirm', { initial: true }),
      text: ask('input', { initial: 'vanilla' }),
      number: ask('numeral'),
      password: ask('password', { message: 'Password' }),
      unknown: ask('sort', { choices: [...FEW] }),
      form: ask('form', { choices: [{ name: 'first' }, { name: 'last' }] }),
    };
  },
  async inquirer() {
    const inquirer = await import('@inquirer/prompts');
    const ask = (type, rest) => () => inquirer[type]({ message, ...rest });
    return {
      select: ask('select', { choices: FEW }),
      described: ask('select', {
        choices: [
          { value: 'Plain', description: 'no taste' },
          new inquirer.Separator(),
          { value: 'Gone', disabled: true },
          { value: 'Sweet', description: 'sugar' },
        ],
      }),
      scrolling: ask('select', { choices: MANY }),
      bounded: ask('select', { choices: MANY, loop: false, default: 'item 12' }),
      wrapped: ask('select', { choices: ['Plain', LONG, 'Sweet'] }),
      search: ask('search', { source: () => FEW }),
      numbered: ask('rawlist', { choices: values(FEW) }),
      checkbox: ask('checkbox', { choices: FEW.map((value, at) => ({ value, checked: at === 0 })) }),
      confirm: ask('confirm'),
      text: ask('input', { default: 'vanilla' }),
      number: ask('number'),
      password: ask('password', { message: 'Password' }),
    };
  },
  async clack() {
    const clack = await import('@clack/prompts');
    const ask = (type, rest) => () => clack[type]({ message, ...rest });
    return {
      select: ask('select', { options: values(FEW) }),
      described: ask('select', {
        options: [
          { value: 'Plain', hint: 'no taste' },
          { value: 'Gone', disabled: true },
          { value: 'Sweet', hint: 'sugar' },
        ],
      }),
      scrolling: ask('select', { options: values(MANY), maxItems: 6 }),
      wrapped: ask('select', { options: values(['Plain', LONG, 'Sweet']) }),
      search: ask('autocomplete', { options: values(FEW) }),
      checkbox: ask('multiselect', { options: values(FEW), initialValues: ['Plain'] }),
      grouped: ask('groupMultiselect', { options: { All: values(FEW) }, initialValues: ['Plain'] }),
      toggle: ask('confirm'),
      text: ask('text', { initialValue: 'vanilla' }),
      placeholder: ask('text', { placeholder: 'vanilla' }),
      password: ask('password', { message: 'Password' }),
      unknown: ask('selectKey', { options: [{ value: 'p', label: 'Plain' }] }),
    };
  },
};

const [library, ...names] = process.argv.slice(2);
const widgets = await LIBRARIES[library]();
for (const name of names) appendFileSync('got', `${JSON.stringify(await widgets[name]())}\n`);
