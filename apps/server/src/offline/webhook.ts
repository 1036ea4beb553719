/** The projector's own way of posting to a webhook, with no server and no Nest. */
export { post } from '../../../projector/src/offline.js';
