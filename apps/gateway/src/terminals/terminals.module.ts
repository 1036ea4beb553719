import { Module } from '@nestjs/common';
import { AuthModule } from '../auth/auth.module.js';
import { SharedModule } from '../shared/shared.module.js';
import { OverviewService } from './overview.service.js';
import { PresenceService } from './presence.service.js';
import { TerminalsGateway } from './terminals.gateway.js';

@Module({ imports: [SharedModule, AuthModule], providers: [TerminalsGateway, OverviewService, PresenceService] })
export class TerminalsModule {}
