import { loadAllAgents } from '#agents/registry';

const agents = await loadAllAgents();

export const adapterNamed = (name: string) => agents.get(name).screen;
