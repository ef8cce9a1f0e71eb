ingle_folder(formats USES base)
