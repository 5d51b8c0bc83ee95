#pragma once

#include "import/host_table.hpp"

namespace gpol::importer {

// Merges hosts with the same hardware, features and partitions into the site's node classes, names
// each class, and lists it in its partitions.
void form_classes(HostTable table, Site& site);

}  // namespace gpol::importer
