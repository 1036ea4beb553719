// Prints a run's events in order, with none missing and none twice, whatever restarts meanwhile.
// usage: node follow-run.js NATS_URL RUN_ID
import { connect } from '@nats-io/transport-node';

const [url, runId] = process.argv.slice(2);
const { host, username, password } = new URL(url);
const nats = await connect({ servers: host, user: username, pass: password, maxReconnectAttempts: -1 });
let seen = 0;

function take(event) {
  if (event.seq !== seen + 1) return;
  seen = event.seq;
  console.log(JSON.stringify(event));
  if (event.type === 'RunEnded') void nats.close();
}

async function catchUp() {
  try {
    const { events } = (await nats.request('belay.query.events', JSON.stringify({ runId, from: seen + 1 }))).json();
    events.forEach(take);
    if (events.length > 0) await catchUp();
  } catch {
    // The projector or NATS is away, and the next try will find out what was missed.
  }
}

// NATS stores nothing for a subscriber that is late, slow or away, so a jump in `seq` calls for the journal.
const subscription = nats.subscribe(`belay.events.${runId}.*`);
// That jump shows only with the next event, and there may be none.
setInterval(catchUp, 5000).unref();
await catchUp();
for await (const message of subscription) {
  const event = message.json();
  if (event.seq > seen + 1) await catchUp();
  take(event);
}
