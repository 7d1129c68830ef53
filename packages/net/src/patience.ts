/** Options for a socket: Node.js would abandon each of a host's addresses after 250 ms, too soon for a distant server. */
export const PATIENT_CONNECTION = { autoSelectFamilyAttemptTimeout: 3500 } as const;
