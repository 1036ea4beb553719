/** In the order in which they stop: the runner ends the runs while the others are still there to journal and show it. */
export const SERVICE_NAMES = ['runner', 'supervisor', 'gateway', 'projector'] as const;
export type ServiceName = (typeof SERVICE_NAMES)[number];
