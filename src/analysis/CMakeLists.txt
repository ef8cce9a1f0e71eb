ingle_folder(analysis USES lnt native)
