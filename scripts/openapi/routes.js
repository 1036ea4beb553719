import ts from 'typescript';

const METHODS = ['Get', 'Post', 'Put', 'Patch', 'Delete'];

/** Every route of the controllers in these files, as their source declares it. */
export function routesIn(sources, checker) {
  const valuesOf = (node, name) => {
    const call = ts
      .getDecorators(node)
      ?.map(({ expression }) => expression)
      .find(({ expression }) => expression?.getText() === name);
    return call?.arguments.map((argument) => checker.getTypeAtLocation(argument).value);
  };
  const controllers = sources
    .flatMap(({ statements }) => statements.filter(ts.isClassDeclaration))
    .filter((declaration) => valuesOf(declaration, 'Controller'));

  return controllers.flatMap((controller) =>
    controller.members.filter(ts.isMethodDeclaration).flatMap((handler) => {
      const method = METHODS.find((name) => valuesOf(handler, name));
      if (!method) return [];
      const group = controller.name.text.replace(/Controller$/, '');
      const parts = [...valuesOf(controller, 'Controller'), ...valuesOf(handler, method)];
      const parameters = (decorator) => handler.parameters.filter((parameter) => valuesOf(parameter, decorator));
      const [body] = parameters('Body');
      const tags = (name) =>
        ts
          .getJSDocTags(handler)
          .filter(({ tagName }) => tagName.text === name)
          .map(({ comment }) => ts.getTextOfJSDocComment(comment));
      const reply = checker.getAwaitedType(checker.getSignatureFromDeclaration(handler).getReturnType());
      return {
        group,
        name: handler.name.getText(),
        symbol: checker.getSymbolAtLocation(handler.name),
        method: method.toLowerCase(),
        path: parts.includes(undefined) ? undefined : `/${parts.join('/')}`.replaceAll(/:(\w+)/g, '{$1}'),
        audience: valuesOf(handler, 'For')?.[0],
        status: valuesOf(handler, 'HttpCode')?.[0] ?? (method === 'Post' ? 201 : 200),
        query: parameters('Query').map((parameter) => valuesOf(parameter, 'Query')[0]),
        body: body && {
          type: checker.getNonNullableType(checker.getTypeAtLocation(body)),
          required: !body.questionToken,
        },
        reply: reply.symbol?.name === 'JsonStream' ? checker.getTypeArguments(reply)[0] : reply,
        produces: tags('produces')[0],
      };
    }),
  );
}
