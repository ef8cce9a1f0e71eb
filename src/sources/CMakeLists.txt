ingle_folder(sources USES collect)
