import { Component, type ReactNode } from 'react';
import { Empty, Page } from './page.js';

/** Keeps a page that fails from taking the banners and the way to the queue with it. */
export class PageGuard extends Component<{ children: ReactNode }, { failed: boolean }> {
  override state = { failed: false };

  static getDerivedStateFromError() {
    return { failed: true };
  }

  override render() {
    if (!this.state.failed) return this.props.children;
    return (
      <Page title="This page failed">
        <Empty icon="warning" title="Belay could not draw it">
          Agents are not affected. Reload to try again. The browser's console has the cause.
        </Empty>
      </Page>
    );
  }
}
