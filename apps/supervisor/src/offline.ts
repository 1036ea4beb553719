// What commands use of the supervisor while no server is up. It loads neither Nest nor NATS.
export { ProjectRuleStore } from './remembered/project-rule-store.js';
