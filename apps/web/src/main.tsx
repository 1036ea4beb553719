import '@xterm/xterm/css/xterm.css';
import './styles/index.css';
import { createRoot } from 'react-dom/client';
import { App } from './app.js';
import { finishProviderSignIn, redeemSignInLinks } from './server/sign-in.js';
import { applyTheme } from './shell/theme.js';

redeemSignInLinks();
void finishProviderSignIn();
applyTheme();
const root = document.getElementById('app');
if (root) createRoot(root, { onCaughtError: (error) => reportError(error) }).render(<App />);
