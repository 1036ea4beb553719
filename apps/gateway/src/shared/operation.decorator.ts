import { SetMetadata } from '@nestjs/common';
import type { Route, Routes } from '#contracts/api/routes';

export const OPERATION = Symbol('Operation');

type Reply<Id> = Extract<Routes[Route], { id: Id }>['reply'];
/** A large reply is streamed, and a handler that writes text to the response by itself returns nothing. */
type Returned<Value> = Value | { readonly streamed: Value } | (Value extends string ? undefined : never);

/**
 * Gives a handler its operation id and summary in the OpenAPI document, and compiles only if the handler returns what
 * `Routes` lists under that id. It stands in for Swagger's own decorator, so that no server has to load Swagger.
 */
export function Operation<Id extends Routes[Route]['id']>(id: Id, summary: string, produces = 'application/json') {
  return SetMetadata(OPERATION, { id, summary, produces }) as <
    Handler extends (...args: never[]) => Returned<Reply<Id>> | Promise<Returned<Reply<Id>>>,
  >(
    controller: object,
    method: string,
    descriptor: TypedPropertyDescriptor<Handler>,
  ) => void;
}
