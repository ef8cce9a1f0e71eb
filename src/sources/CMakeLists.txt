ingle_folder(sources USES collect LIBRARIES simdjson::simdjson)
