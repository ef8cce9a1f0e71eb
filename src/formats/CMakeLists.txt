ingle_folder(formats USES profile)
