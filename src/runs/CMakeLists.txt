ingle_folder(runs USES lnt store LIBRARIES simdjson::simdjson)
