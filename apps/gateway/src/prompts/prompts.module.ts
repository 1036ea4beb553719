import { Module } from '@nestjs/common';
import { SharedModule } from '../shared/shared.module.js';
import { PromptsController } from './prompts.controller.js';

@Module({ imports: [SharedModule], controllers: [PromptsController] })
export class PromptsModule {}
