/** A secret that a client makes up and sends with each request, so that they all count as one connection. */
export const CONNECTION_HEADER = 'belay-connection';
