export const openConsole = (): Promise<void> => Promise.reject(new Error("unwritten"));
