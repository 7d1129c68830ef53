/**
 * Arguments that OpenTofu 1.11 lacks. It refuses a record that names one, and hashes without them, so while they are
 * unset they are left out of both.
 */
const LATER = new Set([
  "azurerm.ado_service_connection_id",
  "azurerm.customer_provided_key",
  "azurerm.encryption_scope",
]);

export const isLaterArgument = (type: string, name: string): boolean => LATER.has(`${type}.${name}`);
