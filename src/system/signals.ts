const sourcesOf = new WeakMap<AbortSignal, AbortSignal[]>();

/**
 * Fires when one of `sources` does. Node's own combination holds them weakly, so a garbage collection can take a time
 * limit that nothing else refers to, and it never fires (nodejs/node#57736).
 */
export function anySignal(...sources: AbortSignal[]): AbortSignal {
  const signal = AbortSignal.any(sources);
  sourcesOf.set(signal, sources);
  return signal;
}
