<?xml version="1.0" encoding="UTF-8" ?>
<rss version="2.0" xmlns:excerpt="http://wordpress.org/export/1.2/excerpt/" xmlns:content="http://purl.org/rss/1.0/modules/content/" xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:wp="http://wordpress.org/export/1.2/">
<channel>
<link>https://blog.example.com</link>
<language>pt-BR</language>
<wp:wxr_version>1.2</wp:wxr_version>
<wp:author><wp:author_login><![CDATA[ana]]></wp:author_login><wp:author_email><![CDATA[ana@example.com]]></wp:author_email><wp:author_display_name><![CDATA[Ana &amp; Co]]></wp:author_display_name></wp:author>
<item>
	<title><![CDATA[Pão &amp; queijo&#8217;s <3]]></title>
	<dc:creator><![CDATA[ana]]></dc:creator>
	<content:encoded><![CDATA[Um *dois*
três <strong>quatro</strong> ]]]]><![CDATA[>

<h2>Modo</h2>
[gallery ids="1"]

<pre><code>a

  b</code></pre>]]></content:encoded>
	<excerpt:encoded><![CDATA[<p>Curto &amp; bom</p>]]></excerpt:encoded>
	<wp:post_id>1</wp:post_id><wp:post_date_gmt><![CDATA[2020-03-04 05:06:07]]></wp:post_date_gmt>
	<wp:post_name><![CDATA[pao]]></wp:post_name><wp:status><![CDATA[publish]]></wp:status><wp:post_type><![CDATA[post]]></wp:post_type>
	<category domain="category" nicename="paes"><![CDATA[Pães &amp; bolos]]></category>
	<category domain="post_tag" nicename="rapido"><![CDATA[rápido]]></category>
	<category domain="post_format" nicename="post-format-aside"><![CDATA[Aside]]></category>
	<wp:postmeta><wp:meta_key><![CDATA[_wp_old_slug]]></wp:meta_key><wp:meta_value><![CDATA[%cf%88%cf%89%ce%bc%ce%af]]></wp:meta_value></wp:postmeta>
	<wp:postmeta><wp:meta_key><![CDATA[_wp_old_slug]]></wp:meta_key><wp:meta_value><![CDATA[sobre]]></wp:meta_value></wp:postmeta>
	<wp:comment><wp:comment_content><![CDATA[Not imported.]]></wp:comment_content></wp:comment>
</item>
<item>
	<title></title>
	<content:encoded><![CDATA[<!-- wp:paragraph -->
<p>Bloco.</p>
<!-- /wp:paragraph -->]]></content:encoded>
	<wp:post_id>2</wp:post_id><wp:post_date>2021-01-01 10:00:00</wp:post_date><wp:post_date_gmt>0000-00-00 00:00:00</wp:post_date_gmt>
	<wp:post_name>%d1%81%d1%8b%d1%80</wp:post_name><wp:status>publish</wp:status><wp:post_type>post</wp:post_type>
</item>
<item><title>Vazio</title><content:encoded/><wp:post_id>3</wp:post_id><wp:post_date_gmt>2999-01-01 00:00:00</wp:post_date_gmt><wp:post_name>vazio</wp:post_name><wp:status>future</wp:status><wp:post_type>page</wp:post_type></item>
<item><title>Rascunho</title><content:encoded>a&nbsp;b</content:encoded><wp:post_id>4</wp:post_id><wp:post_date_gmt>0000-00-00 00:00:00</wp:post_date_gmt><wp:post_name></wp:post_name><wp:status>draft</wp:status><wp:post_type>post</wp:post_type></item>
<item><title>Senha</title><content:encoded>Oculto.</content:encoded><wp:post_id>5</wp:post_id><wp:post_name>senha</wp:post_name><wp:status>publish</wp:status><wp:post_password>x</wp:post_password><wp:post_type>post</wp:post_type></item>
<item><title>Sobre, privado</title><content:encoded>Um.</content:encoded><wp:post_id>6</wp:post_id><wp:post_name>sobre</wp:post_name><wp:status>private</wp:status><wp:post_type>page</wp:post_type></item>
<item><title>Sobre</title><content:encoded>Dois.</content:encoded><wp:post_id>7</wp:post_id><wp:post_name>sobre</wp:post_name><wp:status>publish</wp:status><wp:post_type>page</wp:post_type></item>
<item><title>foto</title><wp:post_id>8</wp:post_id><wp:post_name>pao</wp:post_name><wp:status>inherit</wp:status><wp:post_type>attachment</wp:post_type></item>
<item><title>Menu</title><wp:post_id>9</wp:post_id><wp:status>publish</wp:status><wp:post_type>nav_menu_item</wp:post_type></item>
<item><title>Lixo</title><wp:post_id>10</wp:post_id><wp:post_name>lixo__trashed</wp:post_name><wp:status>trash</wp:status><wp:post_type>post</wp:post_type></item>
</channel>
</rss>
