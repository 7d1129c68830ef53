export const graph = (): Promise<void> => Promise.reject(new Error("unwritten"));
