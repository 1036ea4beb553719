import { isISO8601, ValidateBy, ValidateIf, validateSync } from 'class-validator';

/** A DTO class. A field that it does not declare is refused, unless it allows others. */
export type Shape = (new () => object) & { readonly allowsOtherFields?: boolean };

/**
 * What is wrong with a value as an instance of a DTO class. The value itself is only read: Nest's ValidationPipe would
 * copy it deeply on every prompt, and drop a tool argument or a file that happens to be named `constructor`.
 */
export function problemsWith(shape: Shape, value: unknown): string[] {
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return ['a JSON object is expected'];
  const reserved = ['constructor', '__proto__'].find((key) => Object.hasOwn(value, key));
  if (reserved) return [`property ${reserved} should not exist`];
  const errors = validateSync(Object.assign(new shape(), value), {
    whitelist: !shape.allowsOtherFields,
    forbidNonWhitelisted: true,
    stopAtFirstError: true,
  });
  return errors.flatMap((error) => Object.values(error.constraints ?? {}));
}

/** The property is an object of another DTO class, or with `each` a list of them. */
export function Holds(shape: Shape, { each = false } = {}): PropertyDecorator {
  return Nested((value) => problemsWith(shape, value), each);
}

/** As `Holds`, with the class that the value's `type` names. */
export function HoldsOneOf(shapes: Readonly<Record<string, Shape>>, { each = false } = {}): PropertyDecorator {
  return Nested((value) => {
    const type = String((value as { type?: unknown } | null | undefined)?.type);
    const shape = Object.hasOwn(shapes, type) ? shapes[type] : undefined;
    return shape ? problemsWith(shape, value) : [`type must be one of ${Object.keys(shapes).join(', ')}`];
  }, each);
}

/** Unlike `IsOptional`, it lets null pass but not a missing field. */
export function IsNullable(): PropertyDecorator {
  return ValidateIf((_, value) => value !== null);
}

/** The property, or with `each` every item of it, has none of the problems that a function looks for. */
export function Nested(problemsOf: (value: unknown) => string[], each: boolean): PropertyDecorator {
  const problems = (value: unknown) => {
    if (!each) return problemsOf(value);
    return Array.isArray(value) ? value.flatMap(problemsOf) : ['a list is expected'];
  };
  return ValidateBy({
    name: 'holds',
    validator: {
      validate: (value) => problems(value).length === 0,
      defaultMessage: (failed) => `in $property, ${problems(failed?.value).slice(0, 3).join('; ')}`,
    },
  });
}

/** Text that can be handed to the operating system, which ends a string at a NUL. Half a character has no UTF-8. */
function isSystemText(value: unknown): value is string {
  return typeof value === 'string' && !value.includes('\0') && value.isWellFormed();
}

function Satisfies(name: string, what: string, validate: (value: unknown) => boolean): PropertyDecorator {
  return ValidateBy({ name, validator: { validate, defaultMessage: () => `$property must be ${what}` } });
}

export function IsArgv(): PropertyDecorator {
  return Satisfies(
    'isArgv',
    'a program and its arguments, as a list of whole Unicode strings with no NUL',
    (value) => Array.isArray(value) && value.every(isSystemText) && Boolean(value[0]?.trim()),
  );
}

export function IsEnvironment(): PropertyDecorator {
  return Satisfies(
    'isEnvironment',
    'an object of whole Unicode strings with no NUL',
    (value) =>
      typeof value === 'object' &&
      value !== null &&
      !Array.isArray(value) &&
      Object.entries(value).flat().every(isSystemText),
  );
}

export function AreOptionNames(): PropertyDecorator {
  return Satisfies(
    'areOptionNames',
    'a list of whole numbers and labels',
    (value) => Array.isArray(value) && value.every((name) => typeof name === 'string' || Number.isInteger(name)),
  );
}

export function IsTime(): PropertyDecorator {
  return Satisfies(
    'isTime',
    'a time such as 2030-01-31T09:30:00Z',
    (value) => isISO8601(value, { strict: true }) && !Number.isNaN(Date.parse(String(value))),
  );
}

export function IsAbsolutePath(): PropertyDecorator {
  return Satisfies('isAbsolutePath', 'an absolute path', (value) => isSystemText(value) && value.startsWith('/'));
}
