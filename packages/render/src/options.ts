/** How text is to look. */
export interface RenderOptions {
  /** Whether to use ANSI colours. */
  readonly color: boolean;
  /** Prose is wrapped to fit this many columns; values never are. The default is 78. */
  readonly width?: number | undefined;
  /** Print sensitive values instead of hiding them. */
  readonly showSensitive?: boolean | undefined;
}

export const DEFAULT_WIDTH = 78;
