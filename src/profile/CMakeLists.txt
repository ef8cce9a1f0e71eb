ingle_folder(profile USES base)
