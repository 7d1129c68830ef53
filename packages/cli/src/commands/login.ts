export const login = (): Promise<void> => Promise.reject(new Error("unwritten"));
export const logout = (): Promise<void> => Promise.reject(new Error("unwritten"));
