import { Controller, Get, Header } from '@nestjs/common';
import { Registry } from 'prom-client';
import { z } from 'zod';
import { Serves } from '../http/serves.js';
import { Metrics } from './metrics.js';

const SCRAPE = {
  summary: 'Give Prometheus metrics',
  access: 'read',
  input: z.object({}),
  output: z.string(),
} as const;

@Controller('metrics')
export class MetricsController {
  constructor(private readonly metrics: Metrics) {}

  @Get()
  @Header('content-type', Registry.PROMETHEUS_CONTENT_TYPE)
  @Serves(
    { name: 'GetMetrics', spec: SCRAPE },
    { produces: { 'text/plain': 'rollcall_agents{status="live"} 42\n' } },
  )
  scrape() {
    return this.metrics.scrape();
  }
}
