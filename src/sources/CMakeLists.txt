ingle_folder(sources USES collect compare LIBRARIES simdjson::simdjson)
