import { Module } from '@nestjs/common';
import { SharedModule } from '../shared/shared.module.js';
import { ActionsService } from './actions.service.js';
import { HistoryController } from './history.controller.js';

@Module({ imports: [SharedModule], controllers: [HistoryController], providers: [ActionsService] })
export class HistoryModule {}
