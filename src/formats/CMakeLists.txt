ingle_folder(formats USES symbols LIBRARIES simdjson::simdjson)
