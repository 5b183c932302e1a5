import type { Problem } from '@app/problem';

/** About the caller or the registry, not the request: these keep their HTTP status in every protocol. */
export const isRefusal = ({ status }: Problem) => status >= 500 || [401, 403, 429].includes(status);
