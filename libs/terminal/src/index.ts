export {
  question,
  summaryOf,
  type Activity,
  type Adapter,
  type FollowUp,
  type Keys,
  type Keystroke,
  type TypedAnswer,
} from './reading/adapter.js';
export type { DetectedPrompt, ChannelCapabilities } from './detection/prompt-tracker.js';
export { Detector } from './detection/detector.js';
export { couldShow, sameKind, type AmountWritten, type AgentRequest, type Reply } from './detection/agent-request.js';
export { parseCast, type Cast } from './recording/cast.js';
export { play, type Detection, type Playback } from './recording/playback.js';
export { Screen } from './screen/screen.js';
export type { View } from './screen/view.js';
export { withoutTicking } from './reading/wording.js';
export type { ProgramWait, TerminalState } from './screen/terminal-state.js';
export { mcpName } from './reading/subject.js';
export { menuPlan, type MenuPlan } from './menus/menu-plan.js';
export type { ScreenMenu } from './reading/menu-shape.js';
