import { AsyncLocalStorage } from "node:async_hooks";
import { ROOT_CONTEXT, SpanStatusCode, trace, type Context } from "@opentelemetry/api";
import { resourceFromAttributes } from "@opentelemetry/resources";
import { BasicTracerProvider, BatchSpanProcessor, type SpanExporter } from "@opentelemetry/sdk-trace-base";
import { DiagnosticError, errorOf } from "@yuba/diagnostics";
import type { Tracer } from "@yuba/engine";
import type { Environment } from "../io.js";
import { VERSION } from "../version.js";

export interface Tracing {
  readonly trace: Tracer;
  /** Sends what is left, and gives a message if that failed. */
  finish(): Promise<string | undefined>;
}

/** A collector that is down must not hold up the end of a run for long. */
const TIMEOUT_MS = 3000;

/** The exporters read the other standard variables, such as headers and certificates, for themselves. */
async function exporterFor(env: Environment): Promise<SpanExporter> {
  const protocol = env.OTEL_EXPORTER_OTLP_TRACES_PROTOCOL || env.OTEL_EXPORTER_OTLP_PROTOCOL || "http/protobuf";
  const base = env.OTEL_EXPORTER_OTLP_ENDPOINT?.replace(/\/$/, "");
  const url =
    env.OTEL_EXPORTER_OTLP_TRACES_ENDPOINT || (base && protocol !== "grpc" ? `${base}/v1/traces` : base) || undefined;
  const options = {
    url,
    timeoutMillis: Number(env.OTEL_EXPORTER_OTLP_TRACES_TIMEOUT || env.OTEL_EXPORTER_OTLP_TIMEOUT) || TIMEOUT_MS,
  };
  if (protocol === "http/protobuf")
    return new (await import("@opentelemetry/exporter-trace-otlp-proto")).OTLPTraceExporter(options);
  if (protocol === "http/json")
    return new (await import("@opentelemetry/exporter-trace-otlp-http")).OTLPTraceExporter(options);
  if (protocol === "grpc")
    return new (await import("@opentelemetry/exporter-trace-otlp-grpc")).OTLPTraceExporter(options);
  throw new DiagnosticError(
    errorOf(
      "unsupported",
      "Unsupported trace protocol",
      `OTEL_EXPORTER_OTLP_PROTOCOL must be http/protobuf, http/json or grpc, not ${JSON.stringify(protocol)}.`,
    ),
  );
}

/** The trace of whatever started Yuba, such as a CI job or Terragrunt. */
function inherited({ TRACEPARENT = "" }: Environment): Context {
  const [, traceId, spanId, flags] = /^00-([\da-f]{32})-([\da-f]{16})-([\da-f]{2})$/.exec(TRACEPARENT) ?? [];
  return traceId && spanId
    ? trace.setSpanContext(ROOT_CONTEXT, { traceId, spanId, traceFlags: parseInt(flags!, 16), isRemote: true })
    : ROOT_CONTEXT;
}

function resourceAttributes(env: Environment): Record<string, string> {
  const given = (env.OTEL_RESOURCE_ATTRIBUTES ?? "")
    .split(",")
    .flatMap((pair) => [...new URLSearchParams(pair.trim().replace(/[+&]/g, encodeURIComponent))]);
  return {
    "service.name": "yuba",
    "service.version": VERSION,
    ...Object.fromEntries(given),
    ...(env.OTEL_SERVICE_NAME && { "service.name": env.OTEL_SERVICE_NAME }),
  };
}

/** A result with an error among its diagnostics. */
function isFailure(result: unknown): boolean {
  const { diagnostics } = Object(result) as { diagnostics?: unknown };
  return Array.isArray(diagnostics) && diagnostics.some((one: { severity?: string }) => one.severity === "error");
}

export async function startTracing(env: Environment): Promise<Tracing> {
  const processor = new BatchSpanProcessor(await exporterFor(env), { maxQueueSize: 65_536, maxExportBatchSize: 4096 });
  const provider = new BasicTracerProvider({
    resource: resourceFromAttributes(resourceAttributes(env)),
    spanProcessors: [processor],
  });
  const tracer = provider.getTracer("yuba", VERSION);
  const current = new AsyncLocalStorage<Context>();
  const root = inherited(env);
  return {
    async trace(name, attributes, run) {
      const parent = current.getStore() ?? root;
      const span = tracer.startSpan(name, { attributes }, parent);
      // Only the fact of a failure is recorded: its message could hold a secret.
      let failed = true;
      try {
        const { traceId, spanId, traceFlags } = span.spanContext();
        const traceparent = `00-${traceId}-${spanId}-${traceFlags.toString(16).padStart(2, "0")}`;
        const result = await current.run(trace.setSpan(parent, span), run, traceparent);
        failed = isFailure(result) || (parent === root && result === 1);
        return result;
      } finally {
        if (failed) span.setStatus({ code: SpanStatusCode.ERROR });
        span.end();
      }
    },
    finish: () =>
      provider.shutdown().then(
        () => undefined,
        (thrown: unknown) => `Warning: the trace could not be sent: ${String(thrown)}`,
      ),
  };
}
