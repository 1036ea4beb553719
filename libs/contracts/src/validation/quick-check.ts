import { getMetadataStorage, type MetadataStorage, ValidationTypes } from 'class-validator';

type Metadata = ReturnType<MetadataStorage['getTargetValidationMetadatas']>[number];
type Fields = Readonly<Record<string, unknown>>;
type Check = (object: Fields) => boolean;

const compiled = new WeakMap<object, ReadonlyMap<string, Check>>();

/**
 * Runs a DTO class's own validators directly. The library looks them all up again for every message, which takes
 * longer than a decision does. False only means that the library has to look.
 */
export function isSurelyValid(shape: new () => object, value: object): boolean {
  const checks = compiled.get(shape) ?? compile(shape);
  compiled.set(shape, checks);
  for (const key in value) if (!checks.has(key)) return false;
  for (const check of checks.values()) if (!check(value as Fields)) return false;
  return checks.size > 0;
}

function compile(shape: new () => object): Map<string, Check> {
  const storage = getMetadataStorage();
  const byProperty = storage.groupByPropertyName(storage.getTargetValidationMetadatas(shape, '', false, false));
  return new Map(
    Object.entries(byProperty).map(([property, all]) => {
      const isCondition = ({ type }: Metadata) => type === ValidationTypes.CONDITIONAL_VALIDATION;
      const conditions = all
        .filter(isCondition)
        .map(({ constraints }) => constraints[0] as (object: Fields, value: unknown) => boolean);
      const rules = all.filter((each) => !isCondition(each)).map((each) => ruleOf(each, shape.name));
      return [
        property,
        (object) =>
          !conditions.every((applies) => applies(object, object[property])) || rules.every((holds) => holds(object)),
      ];
    }),
  );
}

function ruleOf(
  { type, constraintCls, propertyName: property, constraints, each }: Metadata,
  targetName: string,
): Check {
  if (type !== ValidationTypes.CUSTOM_VALIDATION) return () => false;
  const validators = getMetadataStorage()
    .getTargetValidatorConstraints(constraintCls)
    .map(({ instance }) => instance);
  return (object) => {
    const value = object[property];
    const holds = (item: unknown) =>
      validators.every(
        (validator) => validator.validate(item, { targetName, property, object, value, constraints }) === true,
      );
    return each && Array.isArray(value) ? value.every(holds) : holds(value);
  };
}
