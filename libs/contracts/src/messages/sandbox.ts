import { IsBoolean, IsInt, IsOptional, IsString } from 'class-validator';
import type { Root, SandboxSettings } from '#domain/sandbox-settings';
import { Holds, IsAbsolutePath, IsNullable } from '../validation/checks.js';

class RootDto implements Root {
  @IsAbsolutePath() readonly path!: string;
  @IsOptional() @IsAbsolutePath() readonly within?: string;
}

/** A setting that this build does not know is refused, since it may be one that narrows the sandbox. */
export class SandboxDto implements SandboxSettings {
  @Holds(RootDto, { each: true }) readonly read!: readonly Root[];
  @Holds(RootDto, { each: true }) readonly write!: readonly Root[];
  @IsOptional() @IsString({ each: true }) readonly neverWritable?: readonly string[];
  @IsString({ each: true }) readonly hidden!: readonly string[];
  @IsNullable() @IsString() readonly user!: string | null;
  @IsInt({ each: true }) readonly ports!: readonly number[];
  @IsOptional() @IsBoolean() readonly hasUntrustedVariables?: boolean;
}
