"""From a river's geometry to an inventory: HEC-RAS projects and surveys in, a row for each foundation and flow out."""
