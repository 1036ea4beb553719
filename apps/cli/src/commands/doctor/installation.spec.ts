import type { HeardReport, InstallationReport } from '#contracts/messages/health';
import { checkInstallation } from './installation.js';

const NOW = Date.parse('2030-01-01T00:00:00Z');
const serviceReport = (report: Partial<HeardReport>): HeardReport => {
  return { service: 'supervisor', id: 'a', machine: 'one', version: '1.0.0', problems: [], silentMs: 0, ...report };
};
const judge = (report: Partial<InstallationReport>) => {
  const journal = { store: 'jetstream', detail: '', syncsBeforeAck: true } as const;
  return checkInstallation(
    { version: '1.0.0', services: [], liveRuns: [], journal, nodes: [], certificates: [], ...report },
    NOW,
  );
};

it('warns of a certificate a month ahead, and fails one that has expired', () => {
  const certificates = ['2030-03-01', '2030-01-20', '2029-12-31'].map((expiresAt) => ({ of: 'it', expiresAt }));
  expect(judge({ certificates }).certificate?.map(([status]) => status)).toEqual(['ok', 'warning', 'failed']);
});

it('tells a restart from a silent machine, and names another version', () => {
  const services = [
    serviceReport({ silentMs: 9000 }),
    serviceReport({ id: 'b', version: '1.1.0' }),
    serviceReport({ id: 'c', machine: 'two', silentMs: 9000 }),
  ];
  expect(judge({ services })).toMatchObject({
    supervisor: [
      ['warning', 'The supervisor on one is version 1.1.0, and this gateway is 1.0.0.'],
      ['warning', 'The supervisor on two has stopped answering.'],
    ],
    projector: [['failed', expect.stringMatching(/None answers/)]],
  });
});
