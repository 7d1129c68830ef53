export const tree = (): Promise<void> => Promise.reject(new Error("unwritten"));
export const schema = (): Promise<void> => Promise.reject(new Error("unwritten"));
export const lock = (): Promise<void> => Promise.reject(new Error("unwritten"));
export const mirror = (): Promise<void> => Promise.reject(new Error("unwritten"));
