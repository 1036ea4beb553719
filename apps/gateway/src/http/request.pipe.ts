import type { ArgumentMetadata, PipeTransform } from '@nestjs/common';
import type { Shape } from '#contracts/validation/checks';
import { ShapePipe } from '#messaging/rpc/microservice';

/** Validates the path parameters, the query and the body of a request against the classes that its handler names. */
export class RequestPipe implements PipeTransform {
  private readonly shapes = new ShapePipe();

  transform(value: unknown, metadata: ArgumentMetadata): unknown {
    const given =
      metadata.type === 'query' ? fieldsIn(value as Record<string, unknown>, metadata.metatype as Shape) : value;
    this.shapes.transform(given, metadata);
    return metadata.type === 'body' ? withoutNulls(given) : given;
  }
}

/** Each field of a query's class is a number or text. A parameter that the class lacks is ignored. */
function fieldsIn(query: Record<string, unknown>, shape: Shape): object {
  const defaults = new shape();
  const fields = Object.entries(defaults).flatMap(([name, byDefault]: [string, unknown]): [string, unknown][] => {
    const value = query[name] ?? byDefault;
    if (value === undefined) return [];
    if (Reflect.getMetadata('design:type', defaults, name) === Number) return [[name, Number(value)]];
    return value === '' ? [] : [[name, value]];
  });
  return Object.fromEntries(fields);
}

/** Generated clients send null for a field that they leave out. The validators let it through, and no handler expects it. */
function withoutNulls(value: unknown): unknown {
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return value;
  const given = Object.entries(value).filter(([, field]) => field !== null);
  return Object.fromEntries(given.map(([name, field]) => [name, withoutNulls(field)]));
}
