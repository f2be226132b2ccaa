<!DOCTYPE a [<!ENTITY e "x">]><a xmlns:n="urn:n"><b n:id="1">&e;</b><b><![CDATA[y]]></b></a>
