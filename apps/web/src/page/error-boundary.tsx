import { Component, type ReactNode } from 'react';
import { Empty, Page } from './page.js';

/** Catches an error in a page, so that the banners and the navigation stay on screen. */
export class ErrorBoundary extends Component<{ children: ReactNode }, { failed: boolean }> {
  override state = { failed: false };

  static getDerivedStateFromError() {
    return { failed: true };
  }

  override render() {
    if (!this.state.failed) return this.props.children;
    return (
      <Page title="This page failed">
        <Empty icon="warning" title="Belay could not show this page">
          Agents are not affected. Reload to try again. The browser's console has the cause.
        </Empty>
      </Page>
    );
  }
}
