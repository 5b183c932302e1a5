import envPaths from 'env-paths';

export const defaultDataDir = (): string => envPaths('rollcall', { suffix: '' }).data;
