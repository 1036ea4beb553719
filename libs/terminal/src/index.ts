export { question, summaryOf, type Activity, type Adapter, type Keys, type Keystroke } from './adapter.js';
export { adapterNamed } from './adapters/index.js';
export type { Asking } from './detection/askings.js';
export { Detector } from './detection/detector.js';
export type { Handed, Request } from './detection/request.js';
export { parseCast, type Cast } from './recording/cast.js';
export { play, type Detection } from './recording/playback.js';
export { Screen } from './screen/screen.js';
export type { TerminalState } from './terminal-state.js';
