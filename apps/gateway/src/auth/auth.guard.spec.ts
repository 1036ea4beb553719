import { Controller, Get, Module } from '@nestjs/common';
import { APP_FILTER, APP_GUARD, NestFactory } from '@nestjs/core';
import { LOOPBACK_GATEWAY } from '#config/gateway-settings';
import { systemClock, systemEntropy } from '#platform/system';
import { RefusalFilter } from '../http/refusal.filter.js';
import { AllowedFor, CurrentUser, Public } from './auth.decorator.js';
import { AuthGuard } from './auth.guard.js';
import { AuthService } from './auth.service.js';
import { TokenService } from './token.service.js';

@Controller()
class SampleController {
  @Get('public')
  @Public()
  open() {
    return 'served';
  }

  @Get('declared')
  @AllowedFor('owner')
  declared(@CurrentUser() { name }) {
    return `served to ${name}`;
  }

  @Get('undeclared')
  undeclared() {
    return 'served';
  }
}

const tokens = new TokenService(
  'right',
  { read: async () => undefined },
  { clock: systemClock, entropy: systemEntropy },
);
const auth = new AuthService(tokens, LOOPBACK_GATEWAY, systemClock);

@Module({
  controllers: [SampleController],
  providers: [
    { provide: AuthService, useValue: auth },
    { provide: APP_GUARD, useClass: AuthGuard },
    { provide: APP_FILTER, useValue: new RefusalFilter(auth, {}) },
  ],
})
// eslint-disable-next-line @typescript-eslint/no-extraneous-class -- A Nest module is only its decorator.
class SampleModule {}

let app;
beforeAll(async () => {
  app = await NestFactory.create(SampleModule, { logger: false, forceCloseConnections: true });
  await app.listen(0, '127.0.0.1');
});
afterAll(() => app.close());

it.each([
  ['public', 'wrong', 'served'],
  ['declared', 'wrong', 'unauthorized'],
  ['declared', 'right', 'served to owner'],
  ['undeclared', 'wrong', 'unauthorized'],
  ['undeclared', 'right', 'not_found'],
])('on the %s route, the %s token is: %s', async (path, token, expected) => {
  const reply = await fetch(`${await app.getUrl()}/${path}`, { headers: { authorization: `Bearer ${token}` } });
  expect(reply.ok ? await reply.text() : (await reply.json()).error.code).toBe(expected);
});
